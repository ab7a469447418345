#include "forces/pme/patch_planes.h"

namespace mdmini {

PatchPlanes::PatchPlanes(std::span<const int> crossings, int order) : clearance(crossings.size()) {
    const auto size = static_cast<int>(crossings.size());
    const auto wrapped = [&](int plane) { return (plane % size + size) % size; };
    std::vector<bool> allowed(size);
    for (int plane = 0; plane < size; ++plane) {
        const int room = crossings[plane] + crossings[plane] / 4 + 1; // The domain drifts from search to search.
        for (int k = -room; crossings[plane] > 0 && k <= room; ++k) allowed[wrapped(plane + k)] = true;
    }
    for (int plane = 0; plane < size; ++plane) {
        int& k = clearance[plane];
        while (k <= size && allowed[wrapped(plane - k)] && allowed[wrapped(plane + k)]) ++k;
        bool isTouched = false;
        for (int back = 0; back < order; ++back) isTouched = isTouched || allowed[wrapped(plane - back)];
        if (isTouched) touched.push_back(plane);
    }
}

} // namespace mdmini
