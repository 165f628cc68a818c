//! Every fix, interrupted at every boundary, on the real engine with a cluster in memory.

mod api;
mod bench;
mod certificate_scenarios;
mod hosts;
mod matrix;
mod object_scenarios;
mod platform_scenarios;
mod scenarios;
mod stored;
mod system;
mod world;
