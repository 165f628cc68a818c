mod budgets;
mod extensions;
mod requests;
mod upgrade;
