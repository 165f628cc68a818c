//! Ansible inventories, read as Ansible reads them, with the file and line of every value.

mod config;
mod connection;
mod distil;
mod edit;
mod error;
mod evidence;
mod excerpt;
mod facts;
mod held;
mod ini;
mod list;
mod literal;
mod load;
mod lookup;
mod model;
mod outline;
mod pattern;
mod repair;
mod script;
mod template;
#[cfg(test)]
mod tests;
mod tree;
pub mod value;
mod vars_files;
mod words;

pub use config::config_file;
pub use connection::Connection;
pub use edit::{InventoryEdit, VariableChange, VariableEdit, append_to_group_variable};
pub use error::{LoadError, Location, SyntaxError};
pub use facts::{InventoryFacts, InventoryHost, Listing, Scope, Variable};
pub use held::{Texts, is_variables_file, load_texts};
pub use load::{folders, load};
pub use model::Inventory;
pub use outline::{Outline, PASSWORD_FILE_KEYS, PASSWORD_FILE_PROVIDER};
pub use repair::repaired;
