//! Works out which fields an expression may read, so that only those are collected. It also finds
//! the mistakes that need no data: an unknown name or function, and a bad regular expression.

use cel::{
    IdedExpr,
    common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators::*},
};
use itertools::Itertools;

use super::{ENV, Names, functions};
use crate::formats::fields::{EACH, Fields, ITEMS};

const MAX_DEPTH: usize = 64;
/// Each list of names that indexes another multiplies them.
const MAX_PATHS: usize = 1000;

/// With the id of its node.
type Mistake = (u64, String);

/// What a part of the expression stands for.
#[derive(Clone)]
enum Meaning {
    /// The field at one of these paths. Nothing of it is read yet.
    Field(Vec<Vec<String>>),
    /// One of these texts.
    Word(Vec<String>),
    /// A list of these texts.
    Words(Vec<String>),
    Other,
}

pub fn of(expression: &IdedExpr, names: &Names) -> Result<Fields, Mistake> {
    let variables = names.variables.iter();
    let mut scope =
        variables.map(|it| (&**it, Meaning::Field(vec![vec![it.clone()]]))).collect_vec();
    if !names.subjects.is_empty() {
        scope.push(("name", Meaning::Word(names.subjects.clone())));
    }
    let mut reader = Reader { declared: scope.len(), scope, reads: Fields::default(), depth: 0 };
    reader.read_all(expression)?;
    Ok(reader.reads)
}

struct Reader<'a> {
    /// The rule's variables, and then those of the loops.
    scope: Vec<(&'a str, Meaning)>,
    declared: usize,
    reads: Fields,
    depth: usize,
}

impl Meaning {
    fn below(&self, keys: &[impl AsRef<str>]) -> Self {
        let Self::Field(paths) = self else { return Self::Other };
        let longer = paths.iter().cartesian_product(keys);
        Self::Field(longer.map(|(path, key)| [path, &[key.as_ref().into()][..]].concat()).collect())
    }
}

impl<'a> Reader<'a> {
    fn read(&mut self, meaning: &Meaning, fields: &Fields) {
        if let Meaning::Field(paths) = meaning {
            paths.iter().for_each(|path| self.reads.add(path, fields));
        }
    }

    fn read_all(&mut self, node: &'a IdedExpr) -> Result<Meaning, Mistake> {
        let meaning = self.visit(node)?;
        self.read(&meaning, &Fields::All);
        Ok(meaning)
    }

    fn visit(&mut self, node: &'a IdedExpr) -> Result<Meaning, Mistake> {
        self.depth += 1;
        let meaning = (self.depth <= MAX_DEPTH).then(|| self.meaning_of(node)).transpose()?;
        self.depth -= 1;
        let is_small = |it: &Meaning| !matches!(it, Meaning::Field(all) if all.len() > MAX_PATHS);
        let meaning = meaning.filter(is_small);
        let meaning =
            meaning.ok_or((node.id, "it is nested too deeply; split the rule".to_owned()))?;
        self.read(&meaning, &Fields::PRESENCE);
        Ok(meaning)
    }

    fn meaning_of(&mut self, node: &'a IdedExpr) -> Result<Meaning, Mistake> {
        Ok(match &node.expr {
            Expr::Ident(name) => self.look_up(name).map_err(|mistake| (node.id, mistake))?,
            Expr::Literal(LiteralValue::String(text)) => Meaning::Word(vec![text.inner().into()]),
            Expr::Select(select) => {
                let field = self.visit(&select.operand)?.below(&[&select.field]);
                self.read(&field, &Fields::PRESENCE);
                if select.test { Meaning::Other } else { field }
            }
            Expr::List(list) => {
                let items: Vec<_> =
                    list.elements.iter().map(|it| self.read_all(it)).try_collect()?;
                let words = items.into_iter().map(|item| match item {
                    Meaning::Word(words) => Some(words),
                    _ => None,
                });
                words
                    .collect::<Option<Vec<_>>>()
                    .map_or(Meaning::Other, |it| Meaning::Words(it.concat()))
            }
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.read_all(&entry.key).and(self.read_all(&entry.value))?;
                    }
                }
                Meaning::Other
            }
            Expr::Call(call) => self.call(node.id, call)?,
            Expr::Comprehension(comprehension) => self.comprehension(comprehension)?,
            Expr::Struct(_) => return Err((node.id, "a rule cannot build a message".to_owned())),
            Expr::Literal(_) | Expr::Unspecified => Meaning::Other,
        })
    }

    fn look_up(&self, name: &str) -> Result<Meaning, String> {
        if let Some((_, meaning)) = self.scope.iter().rfind(|(own, _)| *own == name) {
            return Ok(meaning.clone());
        }
        ENV.types().find_type(name).map(|_| Meaning::Other).ok_or_else(|| {
            let names = self.scope[..self.declared].iter().map(|(name, _)| name).join(", ");
            format!("there is no variable `{name}`; this rule has: {names}")
        })
    }

    fn call(&mut self, id: u64, call: &'a CallExpr) -> Result<Meaning, Mistake> {
        let name = call.func_name.as_str();
        let is_library = |target: &&IdedExpr| matches!(&target.expr, Expr::Ident(library) if ENV.function(&format!("{library}.{name}")).is_some());
        let target = call.target.as_deref();
        let is_known = target.as_ref().is_some_and(is_library)
            || !name.starts_with(char::is_alphabetic)
            || name.contains('@')
            || ENV.function(name).is_some();
        let operands = target.filter(|it| !is_library(it)).into_iter().chain(&call.args);
        let operands = operands.collect_vec();
        if !is_known {
            functions::check_call(name, operands.len()).map_err(|mistake| (id, mistake))?;
        }
        match (name, &operands[..]) {
            (INDEX | OPT_INDEX | OPT_SELECT, [operand, index]) => {
                let operand = self.visit(operand)?;
                return Ok(match self.read_all(index)? {
                    Meaning::Word(keys) => operand.below(&keys),
                    _ => operand.below(&[EACH]),
                });
            }
            ("orValue", [optional, default]) => {
                self.read_all(default)?;
                let optional = self.visit(optional)?;
                return Ok(if let Meaning::Field(_) = optional {
                    optional
                } else {
                    Meaning::Other
                });
            }
            (EQUALS | NOT_EQUALS, [optional, IdedExpr { expr: Expr::Literal(_), .. }])
            | (EQUALS | NOT_EQUALS, [IdedExpr { expr: Expr::Literal(_), .. }, optional])
                if is_optional(optional) =>
            {
                return Err((
                    id,
                    "what follows `.?` is optional, and equals no plain value; add `.orValue(...)`"
                        .into(),
                ));
            }
            ("hasValue", [optional]) => drop(self.visit(optional)?),
            ("size", [operand]) => {
                let items = self.visit(operand)?.below(&[EACH]);
                self.read(&items, &Fields::PRESENCE);
            }
            (IN, [item, container]) => {
                let container = self.visit(container)?;
                let keys = match self.read_all(item)? {
                    Meaning::Word(keys) => container.below(&keys),
                    _ => container.below(&[EACH]),
                };
                self.read(&keys, &Fields::PRESENCE);
                self.read(&container.below(&[ITEMS]), &Fields::All);
            }
            ("matches", [text, pattern]) => {
                self.read_all(text)?;
                if let Meaning::Word(patterns) = self.read_all(pattern)? {
                    let compile = |it: &String| functions::check_pattern(it);
                    patterns.iter().try_for_each(compile).map_err(|it| (pattern.id, it))?;
                }
            }
            _ => operands.into_iter().try_for_each(|it| self.read_all(it).map(drop))?,
        }
        Ok(Meaning::Other)
    }

    fn comprehension(&mut self, it: &'a ComprehensionExpr) -> Result<Meaning, Mistake> {
        let (outer, range) = (self.scope.len(), self.visit(&it.iter_range)?);
        let item = match &range {
            Meaning::Words(words) => Meaning::Word(words.clone()),
            other => other.below(&[EACH]),
        };
        self.read(&item, &Fields::PRESENCE);
        // `cel.bind` is a loop that never turns, and whose result has the name that it binds.
        let start = self.visit(&it.accu_init)?;
        let is_binding = matches!(it.loop_cond.expr, Expr::Literal(_))
            && it.loop_step.expr == Expr::Ident(it.accu_var.clone());
        self.scope.push((&it.accu_var, if is_binding { start } else { Meaning::Other }));
        match &it.iter_var2 {
            Some(value) => self.scope.extend([(&*it.iter_var, Meaning::Other), (value, item)]),
            None => self.scope.push((&it.iter_var, item)),
        }
        let result = match filter_of(it) {
            _ if is_binding => self.visit(&it.result)?,
            Some(condition) => self.read_all(condition).map(|_| range)?,
            None => self.read_all(&it.loop_step).map(|_| Meaning::Other)?,
        };
        self.scope.truncate(outer);
        Ok(result)
    }
}

fn is_optional(node: &IdedExpr) -> bool {
    match &node.expr {
        Expr::Call(call) if call.func_name == INDEX => is_optional(&call.args[0]),
        Expr::Call(call) => [OPT_INDEX, OPT_SELECT].contains(&call.func_name.as_str()),
        Expr::Select(select) => !select.test && is_optional(&select.operand),
        _ => false,
    }
}

/// The condition of a loop that only picks items of its list.
fn filter_of(it: &ComprehensionExpr) -> Option<&IdedExpr> {
    fn arguments<'a>(node: &'a IdedExpr, function: &str) -> &'a [IdedExpr] {
        match &node.expr {
            Expr::Call(call) if call.func_name == function => &call.args,
            _ => &[],
        }
    }
    let [condition, step, _] = arguments(&it.loop_step, CONDITIONAL) else { return None };
    let [_, IdedExpr { expr: Expr::List(added), .. }] = arguments(step, ADD) else { return None };
    let is_item =
        matches!(&added.elements[..], [one] if one.expr == Expr::Ident(it.iter_var.clone()));
    (is_item && it.iter_var2.is_none()).then_some(condition)
}
