//! `ctxrot hook`: `event.rs` reads what the host says, `respond.rs` decides what to answer, and
//! `reply.rs` writes that as the host wants it. `said.rs` and `carried.rs` remember between runs.

pub mod carried;
pub mod event;
pub mod init;
pub mod reply;
pub mod respond;
pub mod said;
pub mod state_folder;
