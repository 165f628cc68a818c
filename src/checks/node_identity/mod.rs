//! Whether the API takes each node for who it is.

mod node_restriction_disabled;
#[cfg(test)]
mod tests;
mod uppercase_node_cn;

pub use self::{
    node_restriction_disabled::NodeRestrictionDisabled, uppercase_node_cn::UppercaseNodeCn,
};
