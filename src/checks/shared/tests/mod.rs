mod budgets;
mod extensions;
mod requests;
mod running;
mod upgrade;
