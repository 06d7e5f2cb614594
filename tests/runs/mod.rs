mod backlog;
mod context;
mod drafts;
mod leases;
mod time_limits;
