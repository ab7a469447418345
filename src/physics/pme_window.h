// The windows by which PME spreads a charge over a few mesh points along each axis.
//
// Each holds the weights of the `order` consecutive points that a position touches, and their slopes. It is made from
// `t` in [0, 1], the position within its mesh cell.
#pragma once

#include "base/vec.h"

namespace mdmini {

constexpr int lowestPmeOrder = 4, highestPmeOrder = 6;

/// These give a ProlateWindow's first three weights, and their slopes, in ascending powers of t - 1/2.
struct WindowPolynomials {
    static constexpr int degree = 7;
    std::array<std::array<float, degree + 1>, 3> weight, slope;
};

/// The cardinal B-spline is the window that a .tpr asks for.
template <int Order, class Real = float> struct Spline {
    static constexpr int order = Order;
    std::array<Real, Order> weight{}, slope{};

    MD_HD explicit Spline(Real t, const WindowPolynomials& /*unused*/ = {}) {
        weight[0] = 1;
        MD_UNROLL
        for (int n = 2; n <= Order; ++n) {
            const Real scale = Real{1} / static_cast<Real>(n - 1);
            MD_UNROLL
            for (int k = Order - 1; k >= 0; --k) {
                if (k >= n) continue;
                const Real left = k > 0 ? weight[k - 1] : 0, right = k < n - 1 ? weight[k] : 0;
                slope[k] = left - right;
                const Real rising = k > 0 ? (t + static_cast<Real>(n - 1 - k)) * left : 0;
                const Real falling = k < n - 1 ? (static_cast<Real>(k + 1) - t) * right : 0;
                weight[k] = scale * (k == 0 ? falling : (k == n - 1 ? rising : rising + falling));
            }
        }
    }
};

/// A prolate window has as little of its spectrum outside a band as its width allows, so it suits a coarser mesh.
/// Liang, Lu, Barnett, Greengard and Jiang, arXiv:2505.09727. It is even, so the last two points mirror the first two.
struct ProlateWindow {
    static constexpr int order = 5;
    std::array<float, order> weight{}, slope{};

    MD_HD ProlateWindow(float t, const WindowPolynomials& polynomials) {
        const float u = t - 0.5F;
        MD_UNROLL
        for (int k = 0; k < 3; ++k) {
            const auto &w = polynomials.weight[k], &s = polynomials.slope[k];
            const float even = everyOther(w[0], w[2], w[4], w[6], u),
                        odd = k < 2 ? everyOther(w[1], w[3], w[5], w[7], u) : 0;
            const float evenSlope = k < 2 ? everyOther(s[0], s[2], s[4], s[6], u) : 0,
                        oddSlope = (s[5] * (u * u) + s[3]) * (u * u) + s[1];
            weight[k] = k < 2 ? even + odd * u : even;
            slope[k] = k < 2 ? oddSlope * u + evenSlope : oddSlope * u;
            if (k == 2) continue;
            weight[order - 1 - k] = even - odd * u;
            slope[order - 1 - k] = oddSlope * u - evenSlope;
        }
    }

private:
    MD_HD static float everyOther(float a, float b, float c, float d, float u) {
        return ((d * (u * u) + c) * (u * u) + b) * (u * u) + a;
    }
};

} // namespace mdmini
