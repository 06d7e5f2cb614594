mod approvals;
mod budgets;
mod outcomes;
mod verification;
mod writes;
