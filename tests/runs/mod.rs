mod backlog;
mod drafts;
mod fair_turns;
mod leases;
mod shared_commits;
mod statements;
mod time_limits;
mod upkeep;
