//! The string and the hash tables that the crate uses in place of the standard ones.

/// A short string, such as a tool's name. Up to 24 bytes need no allocation.
pub type Name = compact_str::CompactString;
pub type Map<K, V> = foldhash::HashMap<K, V>;
pub type Set<K> = foldhash::HashSet<K>;
