//! PodCliqueSets: watching Grove, rolling beside it, and standing in for it.

mod example;
mod grove;
mod observe;
mod roll;
