//! A last look at a fit: whether it has learned anything, and whether its advice can be followed.

pub(crate) mod constant;
mod remedies;

pub(crate) use self::remedies::Remedies;
