mod delegation;
mod inboxes;
mod room;
mod skills;
mod spaces;
