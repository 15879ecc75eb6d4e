//! The model table: each model's rates, window and traits, which include how many tokens its texts
//! and images take. Nothing here knows sessions.

mod litellm;
pub mod model_id;
pub mod rates;
pub mod sizing;
pub mod table;
pub mod traits;
