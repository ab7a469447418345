// This file has the functions of angles for SIMD packs. They are good to 3e-7, and come from Taylor series.
#pragma once

#include "base/constants.h"
#include "device/cpu/pack.h"

namespace mdmini::MD_SIMD_LEVEL {

/// The value must be below 2^22 in size. Floats of the size of the sum have no fraction.
MD_HD Pack rint(Pack value) {
    constexpr float large = 0x1.8p23F;
    return (value + large) - large;
}

/// A Reduced angle is a `rest` of at most a right angle, beside a whole number of half turns.
struct Reduced {
    Pack rest, sign; // The sign is -1 for an odd number.

    MD_HD static Reduced of(Pack angle) {
        constexpr float roughPi = 3.140625F; // Its multiples are exact.
        const Pack halves = rint(angle * (1 / piF));
        return {angle - halves * roughPi - halves * static_cast<float>(pi - roughPi),
                1 - 2 * square(halves - 2 * rint(0.5F * halves))};
    }

    /// Returns the series of the cosine for an even last power, and of the sine over the angle for an odd one.
    template <int LastPower> MD_HD Pack series() const {
        Pack sum = 1;
        MD_UNROLL
        for (int n = LastPower; n > 1; n -= 2) sum = 1 - sum * (square(rest) * (1.F / static_cast<float>(n * (n - 1))));
        return sign * sum;
    }
};

MD_HD Pack cos(Pack angle) { return Reduced::of(angle).series<12>(); }

MD_HD Pack sin(Pack angle) {
    const Reduced reduced = Reduced::of(angle);
    return reduced.rest * reduced.series<13>();
}

/// Mirrors the point until its angle is from 0 to 45 degrees, and turns it back by 45 if that brings it nearer to 0.
MD_HD Pack atan2(Pack y, Pack x) {
    const Pack across = select(x < 0, -x, x), up = select(y < 0, -y, y);
    const LaneMask isSteep = across < up;
    const Pack shorter = select(isSteep, across, up), longer = select(isSteep, up, across);
    const LaneMask turns = (std::numbers::sqrt2_v<float> - 1) * longer < shorter;
    const Pack tangent = keepIf(0 < longer, (shorter - keepIf(turns, longer)) / (longer + keepIf(turns, shorter)));
    Pack series = 0;
    MD_UNROLL
    for (int n = 15; n > 0; n -= 2) series = 1.F / static_cast<float>(n) - series * square(tangent);
    Pack angle = tangent * series + keepIf(turns, piF / 4);
    angle = select(isSteep, piF / 2 - angle, angle);
    angle = select(x < 0, piF - angle, angle);
    return select(y < 0, -angle, angle);
}

} // namespace mdmini::MD_SIMD_LEVEL
