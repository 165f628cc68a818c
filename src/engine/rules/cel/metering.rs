//! Limits what a rule may cost. The library counts only the turns of loops, so each expression is
//! rewritten to count what it builds too.

use std::{
    mem,
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

use cel::{
    IdedExpr,
    common::{
        ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators::*},
        types::{CelBytes, CelList, CelMap, CelOptional, CelString},
        value::Val,
    },
};

pub const MAX_STEPS: u64 = 5_000_000;
/// For what a step does not measure, such as a search in a long text.
pub const MAX_TIME: Duration = Duration::from_secs(30);
const BYTES_IN_A_STEP: usize = 16;
pub const MAX_TEXT: usize = 2 << 20;
/// `replace` and `join` multiply this by the length of their input.
pub const MAX_INSERTED: usize = 100;

/// Functions that no rule can call by name.
pub const BUILT: &str = "@built";
pub const INSERTED: &str = "@inserted";
pub const COMPARED: &str = "@compared";
pub const HAS: &str = "@has";

const BUILD_NOTHING: [&str; 13] = [
    CONDITIONAL,
    EQUALS,
    GREATER,
    GREATER_EQUALS,
    IN,
    INDEX,
    LESS,
    LESS_EQUALS,
    LOGICAL_AND,
    LOGICAL_NOT,
    LOGICAL_OR,
    NOT_EQUALS,
    NOT_STRICTLY_FALSE,
];

pub struct Meter {
    steps: AtomicU64,
    started: Instant,
}

impl Meter {
    pub fn start() -> Self {
        Self { steps: AtomicU64::new(0), started: Instant::now() }
    }

    /// Returns whether the limit is passed.
    pub fn charge(&self, steps: u64) -> bool {
        self.steps.fetch_add(steps, Ordering::Relaxed) + steps > MAX_STEPS
            || self.started.elapsed() > MAX_TIME
    }
}

impl cel::Interrupt for Meter {
    fn is_interrupted(&self) -> bool {
        self.charge(1)
    }
}

pub fn steps_to_build(value: &dyn Val) -> u64 {
    let of_bytes = |length: usize| match length {
        ..=MAX_TEXT => (length / BYTES_IN_A_STEP) as u64,
        _ => MAX_STEPS,
    };
    1 + if let Some(text) = value.downcast_ref::<CelString>() {
        of_bytes(text.inner().len())
    } else if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        of_bytes(bytes.inner().len())
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().map(|it| steps_to_build(&**it)).sum()
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().values().map(|it| steps_to_build(&**it)).sum()
    } else {
        value.downcast_ref::<CelOptional>().and_then(CelOptional::option).map_or(0, steps_to_build)
    }
}

pub fn rewrite(mut node: IdedExpr) -> IdedExpr {
    for child in children_mut(&mut node.expr) {
        *child = rewrite(mem::take(child));
    }
    match &mut node.expr {
        // The library's `has` reads the value, which may be hidden although the field is there.
        Expr::Select(select) if select.test => {
            let field = Expr::Literal(LiteralValue::String(select.field.clone().into()));
            let arguments = vec![mem::take(&mut *select.operand), IdedExpr { id: 0, expr: field }];
            node.expr = call(HAS, arguments);
        }
        Expr::List(_) | Expr::Map(_) => {
            children_mut(&mut node.expr).into_iter().for_each(|child| wrap(BUILT, child));
        }
        Expr::Call(CallExpr { func_name, args, .. }) => {
            match (func_name.as_str(), &mut args[..]) {
                ("replace", [_, inserted, ..]) | ("join", [inserted]) => wrap(INSERTED, inserted),
                (EQUALS | NOT_EQUALS, both)
                    if !both.iter().any(|it| matches!(it.expr, Expr::Literal(_))) =>
                {
                    both.iter_mut().for_each(|operand| wrap(COMPARED, operand));
                }
                (IN, [item, _]) => wrap(COMPARED, item),
                _ => {}
            }
            // The library has a fast way for a loop's own result, which it knows by its shape.
            let is_of_loop =
                |it: &IdedExpr| matches!(&it.expr, Expr::Ident(it) if it.starts_with('@'));
            if !BUILD_NOTHING.contains(&func_name.as_str()) && !args.iter().any(is_of_loop) {
                wrap(BUILT, &mut node);
            }
        }
        _ => {}
    }
    node
}

fn wrap(function: &str, node: &mut IdedExpr) {
    *node = IdedExpr { id: node.id, expr: call(function, vec![mem::take(node)]) };
}

fn call(function: &str, args: Vec<IdedExpr>) -> Expr {
    Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args })
}

pub fn children_mut(expr: &mut Expr) -> Vec<&mut IdedExpr> {
    match expr {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(it) => vec![
            &mut it.iter_range,
            &mut it.accu_init,
            &mut it.loop_cond,
            &mut it.loop_step,
            &mut it.result,
        ],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => (map.entries.iter_mut())
            .flat_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(it) => vec![&mut it.key, &mut it.value],
                EntryExpr::StructField(it) => vec![&mut it.value],
            })
            .collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => Vec::new(),
    }
}
