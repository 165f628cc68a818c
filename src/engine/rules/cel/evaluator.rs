//! Evaluates the expressions of one rule, within one budget.

use std::{fmt, sync::Arc};

use cel::{
    Context, ExecutionError, FunctionContext, IdedExpr,
    common::{
        ast::Expr,
        types::{CelBool, CelOptional, CelString},
        value::CowVal,
    },
    objects::OptionalValue,
};
use serde_json::{Value, json};

use super::{
    Data, ENV, Expression,
    data::{UNKNOWN, require_comparable},
    functions::{self, Clock},
    metering::{self, MAX_INSERTED, MAX_STEPS, MAX_TIME, Meter, children_mut, steps_to_build},
};
use crate::model::Cx;

type Outcome<'a, 'v> = Result<CowVal<'a, 'v>, ExecutionError>;
type Function =
    Box<dyn for<'a, 'v> Fn(&mut FunctionContext<'a, 'v>) -> Outcome<'a, 'v> + Send + Sync>;

/// Why an expression has no value.
#[derive(Debug, PartialEq)]
pub enum Failure {
    /// It depends on something unknown. With no reason, the gap is recorded already.
    Unknown(Option<String>),
    /// The message starts with the place.
    Mistake(String),
    /// The rule has used up its budget.
    TooCostly(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(None) => f.write_str("it depends on something that was not read"),
            Self::Unknown(Some(it)) | Self::Mistake(it) | Self::TooCostly(it) => f.write_str(it),
        }
    }
}

pub struct Evaluator {
    meter: Arc<Meter>,
    context: Context<'static, 'static>,
}

/// The variables for one subject. One that is declared and not bound is unknown.
pub struct Scope<'a> {
    meter: &'a Meter,
    context: Context<'a, 'a>,
}

impl Evaluator {
    /// The variables that every rule has.
    pub const VARIABLES: [&str; 3] = ["now", "release", "upgradeTo"];

    pub fn new(cx: Cx) -> Self {
        let meter = Arc::new(Meter::start());
        let mut evaluator = Self { meter, context: Context::with_env(ENV.clone()) };
        let clock = Clock { now: cx.now(), has_no_grace: cx.is_past_grace(cx.now(), 1) };
        evaluator.add_functions(clock);
        evaluator.bind("now", cx.now().into());
        evaluator.bind("upgradeTo", (&json!(cx.upgrade_to())).into());
        if let Some(release) = cx.optional().release() {
            evaluator.bind("release", (&json!(release)).into());
        }
        evaluator
    }

    pub fn bind(&mut self, name: &str, data: Data) {
        self.context.add_variable_as_val(name, data.0);
    }

    pub fn scope<'n>(&self, variables: impl IntoIterator<Item = (&'n str, Data)>) -> Scope<'_> {
        let mut context = self.context.new_inner_scope();
        context.set_interrupt(&*self.meter);
        variables.into_iter().for_each(|(name, data)| context.add_variable_as_val(name, data.0));
        Scope { meter: &self.meter, context }
    }

    fn add_functions(&mut self, clock: Clock) {
        let meter = self.meter.clone();
        self.add(
            metering::BUILT,
            Box::new(move |call| {
                let value = call.args.remove(0);
                if meter.charge(steps_to_build(&*value)) {
                    Err(ExecutionError::Interrupted)
                } else {
                    Ok(value)
                }
            }),
        );
        self.add(metering::INSERTED, Box::new(inserted));
        self.add(
            metering::COMPARED,
            Box::new(|call| {
                let value = call.args.remove(0);
                require_comparable(&*value).map(|()| value)
            }),
        );
        self.add(metering::HAS, Box::new(has));
        for function in &functions::ALL {
            self.add(
                function.name,
                Box::new(move |call| {
                    let arguments = call
                        .this
                        .iter()
                        .chain(&call.args)
                        .map(|it| to_json(&cel::Value::try_from(&**it)?));
                    let arguments: Vec<_> = arguments.collect::<Result<_, _>>()?;
                    let result = (function.call)(&arguments, clock).map_err(|it| call.error(it))?;
                    Ok(CowVal::Owned(Data::from(&result).0))
                }),
            );
        }
    }

    fn add(&mut self, name: &str, function: Function) {
        self.context.add_function(name, function).expect("a name that CEL does not use");
    }
}

fn inserted<'a, 'v>(call: &mut FunctionContext<'a, 'v>) -> Outcome<'a, 'v> {
    let value = call.args.remove(0);
    if value.downcast_ref::<CelString>().is_some_and(|it| it.inner().len() > MAX_INSERTED) {
        let message = format!("it inserts at most {MAX_INSERTED} characters");
        return Err(ExecutionError::function_error("replace or join", message));
    }
    Ok(value)
}

fn has<'a, 'v>(call: &mut FunctionContext<'a, 'v>) -> Outcome<'a, 'v> {
    let (operand, field) = (&*call.args[0], &*call.args[1]);
    let operand = operand.downcast_ref::<CelOptional>().map_or(Some(operand), CelOptional::option);
    let is_there = match operand.map(|it| it.as_container()) {
        Some(Some(map)) => map.contains(field)?,
        Some(None) | None => false,
    };
    Ok(CowVal::owned(CelBool::from(is_there)))
}

impl Scope<'_> {
    pub fn holds(&self, condition: &Expression) -> Result<bool, Failure> {
        match self.evaluate(condition)? {
            cel::Value::Bool(holds) => Ok(holds),
            other => Err(Failure::Mistake(format!(
                "{}: it gives a {}, and must give true or false",
                condition.place,
                other.type_of()
            ))),
        }
    }

    pub(super) fn evaluate(&self, expression: &Expression) -> Result<cel::Value, Failure> {
        let result = self.context.resolve(&expression.metered);
        if self.meter.charge(1) {
            return Err(Failure::TooCostly(format!(
                "{}: the rule takes more than {MAX_STEPS} steps or {} s, so it was stopped; narrow it with `namespace`, or use fewer loops",
                expression.place,
                MAX_TIME.as_secs()
            )));
        }
        result.map_err(|error| match error {
            ExecutionError::UndeclaredReference(name) if *name == "release" => {
                Failure::Unknown(Some("the release is not known; state it with --release".into()))
            }
            ExecutionError::UndeclaredReference(_) => Failure::Unknown(None),
            ExecutionError::FunctionError { function, message } if function == UNKNOWN => {
                Failure::Unknown(Some(message).filter(|it| !it.is_empty()))
            }
            error => {
                let id = self.culprit(&mut expression.metered.clone(), &error);
                Failure::Mistake(format!("{}: {}", expression.place_of(id), describe(&error)))
            }
        })
    }

    /// The innermost part that fails in this way.
    fn culprit(&self, node: &mut IdedExpr, error: &ExecutionError) -> u64 {
        let mut children = children_mut(&mut node.expr).into_iter();
        match (children.find(|it| self.context.resolve(it).err().as_ref() == Some(error)), error) {
            (Some(child), _) => self.culprit(child, error),
            // A loop's body cannot be evaluated by itself.
            (None, ExecutionError::NoSuchKey(key)) => selection_of(node, key).unwrap_or(node.id),
            (None, _) => node.id,
        }
    }
}

fn selection_of(node: &mut IdedExpr, key: &str) -> Option<u64> {
    if matches!(&node.expr, Expr::Select(select) if select.field == key) {
        return Some(node.id);
    }
    children_mut(&mut node.expr).into_iter().find_map(|child| selection_of(child, key))
}

/// The library's own messages quote values, and use its names for operators.
fn describe(error: &ExecutionError) -> String {
    use ExecutionError as Error;
    match error {
        Error::NoSuchKey(key) => {
            format!(
                "there is no field `{key}`; if it may be missing, test it with `has(...)` first"
            )
        }
        Error::NoSuchOverload(it) => {
            let (name, types) = (it.function().replace(['_', '@'], ""), it.argument_types());
            format!("`{name}` does not work on {}", types.join(" and "))
        }
        Error::UnsupportedBinaryOperator(name, left, right) => {
            format!("`{name}` does not work on {} and {}", left.type_of(), right.type_of())
        }
        Error::FunctionError { function, message } => format!("`{function}`: {message}"),
        other => crate::model::quotable(&other.to_string()),
    }
}

pub(super) fn to_json(value: &cel::Value) -> Result<Value, ExecutionError> {
    Ok(match value {
        cel::Value::Null => Value::Null,
        cel::Value::Bool(it) => json!(it),
        cel::Value::Int(it) => json!(it),
        cel::Value::UInt(it) => json!(it),
        cel::Value::Float(it) => json!(it),
        cel::Value::String(it) => json!(it),
        cel::Value::Timestamp(it) => json!(it.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)),
        cel::Value::Duration(it) => json!(format!("{}s", it.num_seconds())),
        cel::Value::List(items) => items.iter().map(to_json).collect::<Result<_, _>>()?,
        cel::Value::Map(map) => {
            let entries = map.map.iter().map(|(key, it)| Ok((key.to_string(), to_json(it)?)));
            let mut map: Value = entries.collect::<Result<_, ExecutionError>>()?;
            map.sort_all_objects();
            map
        }
        other => <&OptionalValue>::try_from(other)?.value().map_or(Ok(Value::Null), to_json)?,
    })
}
