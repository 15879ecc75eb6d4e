//! The model table: each model's rates, window, and traits. Nothing here knows sessions.

mod litellm;
pub mod model_id;
pub mod rates;
pub mod sizing;
pub mod table;
pub mod traits;
