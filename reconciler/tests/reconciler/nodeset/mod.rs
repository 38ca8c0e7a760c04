//! NodeSets: following their Deployments, and starting one.

mod acting;
mod observing;
mod rack;
mod webhook;
