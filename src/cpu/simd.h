#pragma once

/// Compiles a function twice, and lets the loader pick the AVX2 and FMA version on a CPU that has them.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define MD_MULTIVERSION __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define MD_MULTIVERSION
#endif
