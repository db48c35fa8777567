//! Solvers and models. The `rkbs` crate is the stable way in.
