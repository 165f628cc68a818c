mod budgets;
mod extensions;
mod requests;
