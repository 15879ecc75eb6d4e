//! How much of a record to decode.

/// The levels of decoding, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// As `Billing`, but once a response has been seen, records that have no bearing on the bill
    /// may be passed over.
    Totals,
    /// Responses and facts only.
    Billing,
    /// Content too, as sizes and hashes.
    #[default]
    Sizes,
    /// Content with its names too, such as the skills in a listing.
    Names,
    /// Content with its text.
    Text,
}
