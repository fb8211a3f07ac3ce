//! Picks the SIMD instruction set at run time.

use std::fmt;

use fearless_simd::{Level, Simd};

/// An instruction set that the CPU back end is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SimdLevel {
    /// 128 bits: what every x86-64 processor has.
    Sse,
    /// 128 bits: what every 64-bit Arm processor has.
    Neon,
    /// 256 bits, with fused multiply-add.
    Avx2,
    /// 512 bits, from Ice Lake and Zen 4 on.
    Avx512,
}

impl SimdLevel {
    /// The levels that this processor can run, the best last.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        {
            let found = Level::new();
            let levels =
                [Some(Self::Sse), found.as_avx2().map(|_| Self::Avx2), found.as_avx512().map(|_| Self::Avx512)];
            levels.into_iter().flatten().collect()
        }
        #[cfg(not(target_arch = "x86_64"))]
        vec![Self::Neon]
    }

    /// The best level that this processor can run and that is not above `cap`.
    pub fn best(cap: Option<Self>) -> Self {
        let available = Self::available();
        available.iter().copied().rfind(|&level| cap.is_none_or(|cap| level <= cap)).unwrap_or(available[0])
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Sse => "SSE2",
            Self::Neon => "NEON",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        })
    }
}

/// Without optimisation, as in a debug build of a program that uses this crate, every vector in the kernel gets its own
/// stack slot. That needs several times a thread's usual stack.
const UNOPTIMISED_STACK: usize = 64 << 20;

/// Work that is written once and compiled for each level.
pub(super) trait SimdTask: Sized + Send {
    type Output: Send;

    fn run<S: Simd>(self, simd: S) -> Self::Output;

    fn run_at(self, level: SimdLevel) -> Self::Output {
        if !cfg!(unoptimised) {
            return self.dispatch(level);
        }
        std::thread::scope(|scope| {
            let roomy = std::thread::Builder::new().stack_size(UNOPTIMISED_STACK);
            let thread = roomy.spawn_scoped(scope, || self.dispatch(level)).expect("the system can start a thread");
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// The library's own dispatch would also compile SSE4.2, which adds a third to the build for few machines.
    #[cfg(target_arch = "x86_64")]
    fn dispatch(self, level: SimdLevel) -> Self::Output {
        let found = Level::new();
        match (found.as_avx512(), found.as_avx2(), found.as_sse2()) {
            (Some(simd), ..) if level >= SimdLevel::Avx512 => self.run(simd),
            (_, Some(simd), _) if level >= SimdLevel::Avx2 => self.run(simd),
            (.., Some(simd)) => self.run(simd),
            _ => unreachable!("SSE2 is part of x86-64"),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn dispatch(self, _: SimdLevel) -> Self::Output {
        fearless_simd::dispatch!(Level::new(), simd => self.run(simd))
    }
}
