//! CEL as rules use it: checked when it is loaded, limited in its cost, and never sure of the unknown.

mod data;
mod evaluator;
mod functions;
mod metering;
mod reads;
mod template;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow, bail};
use cel::{Env, IdedExpr, Program, extensions};

pub use self::{
    data::{Data, Entry, has_mask},
    evaluator::{Evaluator, Failure, Scope},
    template::Template,
};
use super::Place;
use crate::formats::fields::Fields;

/// The parser and the evaluator both recurse.
const MAX_LENGTH: usize = 2000;

/// The libraries that Kubernetes has too.
static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    let libraries = [
        extensions::bindings,
        extensions::network,
        extensions::sets,
        extensions::strings,
        extensions::two_var_comprehensions,
    ];
    libraries.into_iter().try_for_each(|it| env.add_extension(it)).expect("distinct libraries");
    Arc::new(env)
});

/// The variables that an expression may use.
#[derive(Clone, Default)]
pub struct Names {
    pub variables: Vec<String>,
    /// The values that the variable `name` takes, if there is one.
    pub subjects: Vec<String>,
}

pub struct Expression {
    program: Program,
    /// What is evaluated.
    metered: IdedExpr,
    place: Place,
    /// By variable, the fields that it may read.
    pub reads: Fields,
}

impl Expression {
    pub fn compile(text: &str, place: Place, names: &Names) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            bail!("{place}: it is longer than {MAX_LENGTH} characters; split the rule");
        }
        let program = ENV.compile(text).map_err(|errors| match errors.errors.first() {
            Some(error) => {
                let (line, column) = (error.pos.0.max(1) as usize, error.pos.1.max(1) as usize);
                let before = text.split_inclusive('\n').take(line - 1).map(|it| it.chars().count());
                let place = place.after(text, before.sum::<usize>() + column - 1);
                anyhow!("{place}: {}", brief(&error.msg))
            }
            None => anyhow!("{place}: it is not CEL"),
        })?;
        let metered = metering::rewrite(program.expression().clone());
        let mut expression = Self { program, metered, place, reads: Fields::default() };
        expression.reads = expression.reads_with(names)?;
        Ok(expression)
    }

    pub fn reads_with(&self, names: &Names) -> Result<Fields> {
        reads::of(self.program.expression(), names)
            .map_err(|(id, mistake)| anyhow!("{}: {mistake}", self.place_of(id)))
    }

    fn place_of(&self, id: u64) -> Place {
        let info = self.program.source_info();
        let start = info.offset_for(id).map_or(0, |(start, _)| start as usize);
        self.place.after(&info.source, start)
    }
}

/// The parser lists every token that could have come next.
fn brief(message: &str) -> String {
    let message = message.split(" expecting {").next().unwrap_or_default();
    let message = message.replace("mismatched input '<EOF>'", "the expression ends too early");
    message.replace("mismatched input", "unexpected").replace("Syntax error", "syntax error")
}
