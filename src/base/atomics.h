// Provides the updates that several threads may make to one place at once, on host and device.
#pragma once

#include <atomic>

#include "base/vec.h"

// Adding four floats in one instruction takes compute capability 9.0 and CUDA 12.1.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1201
#define MD_HAS_VECTOR_ATOMICS
#endif

namespace mdmini {

/// Adds `value` to `target`, and returns what was there before.
template <class T> MD_HD T addAtomically(T& target, T value) {
#ifdef __CUDA_ARCH__
    return atomicAdd(&target, value);
#else
    return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Raises `target` to at least `value`, and returns what was there before.
template <class T> MD_HD T raiseAtomically(T& target, T value) {
#ifdef __CUDA_ARCH__
    return atomicMax(&target, value);
#else
    const std::atomic_ref shared(target);
    T seen = shared.load();
    while (seen < value && !shared.compare_exchange_weak(seen, value)) {}
    return seen;
#endif
}

MD_HD void addAtomically(Float4& target, Vec3 force) {
#ifdef MD_HAS_VECTOR_ATOMICS
    atomicAdd(reinterpret_cast<float4*>(&target), make_float4(force.x, force.y, force.z, 0));
#else
    addAtomically(target.x, force.x);
    addAtomically(target.y, force.y);
    addAtomically(target.z, force.z);
#endif
}

/// A force in fixed point. Integers add up to the same in any order, which floats do not.
struct ExactForce {
    static constexpr float unit = 0x1p-24F;   // kJ/mol/nm
    static constexpr float largest = 0x1p32F; // the most that may be added; far beyond any force in a sound system

    std::array<unsigned long long, 3> units;
    Float4 coarse;

    MD_HD void add(Vec3 force) {
        MD_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            addAtomically(units[axis], static_cast<unsigned long long>(llrintf(force[axis] * (1 / unit))));
    }
    /// This is for the pair forces of the polynomial split, which can bear a rounding of 1e-4 kJ/mol/nm. Most are
    /// small, and take one addition in place of three. Floats add multiples of 2^-11 exactly as long as no sum reaches
    /// 2^13, which would take 64 of the largest such forces, all on one atom and in one direction.
    MD_HD void addCoarsely(Vec3 force) {
        constexpr float largestCoarse = 128, rounder = 0x1.8p12F; // Floats near the second are 2^-11 apart.
        if (!(std::max(std::max(std::abs(force.x), std::abs(force.y)), std::abs(force.z)) < largestCoarse))
            return add(force);
        addAtomically(coarse, (force + Vec3{rounder, rounder, rounder}) - Vec3{rounder, rounder, rounder});
    }
    MD_HD Vec3 value() const {
        return coarse.xyz() +
               unit * Vector<unsigned long long>{units[0], units[1], units[2]}.as<long long>().as<float>();
    }
};

} // namespace mdmini
