mod approvals;
mod budgets;
mod outcomes;
mod rest_apis;
mod search;
mod titles;
mod verification;
mod writes;
