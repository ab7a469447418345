#include "forces/pme/patch_planes.h"

namespace mdmini {
namespace {

/// Returns the shortest span that has all chosen places of a ring. It starts within the ring, and may run on round it.
Span spanRound(const std::vector<bool>& chosen) {
    const auto size = static_cast<int>(chosen.size());
    Span shortest{0, size};
    for (int place = 0, gap = 0; place < 2 * size; ++place) {
        gap = chosen[place % size] ? 0 : gap + 1;
        const int begin = (place + 1) % size, length = std::max(size - gap, 0);
        if (length < shortest.size()) shortest = {begin, begin + length};
    }
    return shortest;
}

} // namespace

PatchPlanes::PatchPlanes(std::span<const int> crossings, int order) : clearance(crossings.size()) {
    const auto size = static_cast<int>(crossings.size());
    const auto wrapped = [&](int plane) { return (plane % size + size) % size; };
    std::vector<bool> allowed(size), isHome(size);
    for (int plane = 0; plane < size; ++plane) {
        // The domain may drift by some planes from search to search, before the patch has to be made anew.
        const int drift = crossings[plane] / 4 + 1, room = crossings[plane] + drift;
        for (int k = -room; crossings[plane] > 0 && k <= room; ++k) {
            allowed[wrapped(plane + k)] = true;
            if (std::abs(k) <= drift) isHome[wrapped(plane + k)] = true;
        }
    }
    for (int plane = 0; plane < size; ++plane) {
        int& k = clearance[plane];
        while (k <= size && allowed[wrapped(plane - k)] && allowed[wrapped(plane + k)]) ++k;
        bool isTouched = false;
        for (int back = 0; back < order; ++back) isTouched = isTouched || allowed[wrapped(plane - back)];
        if (isTouched) touched.push_back(plane);
    }
    homes = spanRound(std::ssize(touched) == size ? allowed : isHome); // A whole axis need not follow the drift.
}

} // namespace mdmini
