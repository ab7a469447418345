// Spreads atoms onto the PME mesh, and gathers their gradients, with the CPU's SIMD instructions.
#pragma once

#include <cstring>
#include <tuple>

#include "device/cpu/simd.h"
#include "physics/pme.h"

namespace mdmini {

/// The CPU stores so many spare points after each row along z. They stand for the row's first points, so that an atom's
/// part of a row is always one SIMD operation.
constexpr int spareRowPoints = 8;

/// A MeshCharge is an atom's place on the mesh, and its charge or its coefficient of dispersion.
struct MeshCharge {
    MeshPoint point;
    float amount;
};

/// A Stencil is the mesh points around an atom, in rows along z.
template <int Order> struct Stencil {
    using Row = std::conditional_t<Order <= 4, Quad, Octet>;
    struct Axis {
        std::array<float, Order> weight, slope;
    };

    MD_HD int plane(int i) const { return wrapOnce(cell.x + i, size.x); }
    /// Returns where a row starts in the mesh. As a sum of two widened products, it costs 2 * Order multiplications for
    /// all the rows together.
    MD_HD std::ptrdiff_t rowStart(int i, int j) const {
        const int stride = size.z + spareRowPoints;
        return std::ptrdiff_t{plane(i)} * (size.y * stride) + std::ptrdiff_t{wrapOnce(cell.y + j, size.y)} * stride;
    }

    /// Adds the amount to the mesh by the window's weights, but only in the given `planes` along x.
    MD_HD void spread(Span planes, float* grid) const {
        Row shares{};
        for (int k = 0; k < Order; ++k) shares[k] = z.weight[k];
        shares *= amount;
        MD_UNROLL
        for (int i = 0; i < Order; ++i) {
            if (!planes.contains(plane(i))) continue;
            const Row inPlane = x.weight[i] * shares;
            MD_UNROLL
            for (int j = 0; j < Order; ++j) {
                Row points;
                std::memcpy(&points, grid + rowStart(i, j) + cell.z, sizeof(Row));
                points += y.weight[j] * inPlane;
                std::memcpy(grid + rowStart(i, j) + cell.z, &points, sizeof(Row));
            }
        }
    }

    /// Computes the same as `meshGradient`, but with the sum along z last.
    MD_HD Vec3 gradient(const float* grid) const {
        Row alongX{}, alongY{}, alongZ{};
        MD_UNROLL
        for (int i = 0; i < Order; ++i) {
            Row value{}, slope{};
            MD_UNROLL
            for (int j = 0; j < Order; ++j) {
                Row row;
                std::memcpy(&row, grid + rowStart(i, j) + cell.z, sizeof(Row));
                value += y.weight[j] * row;
                slope += y.slope[j] * row;
            }
            alongX += x.slope[i] * value;
            alongY += x.weight[i] * slope;
            alongZ += x.weight[i] * value;
        }
        Vec3 sum{};
        for (int k = 0; k < Order; ++k)
            sum += Vec3{alongX[k] * z.weight[k], alongY[k] * z.weight[k], alongZ[k] * z.slope[k]};
        return sum;
    }

    float amount;
    IVec3 cell, size;
    Axis x, y, z;
};

/// Calls `use(index, stencil)` for each `chargeAt(index)` that has an amount. It takes a run of atoms at a time, so
/// that the compiler can evaluate their windows in the lanes of a register.
template <class Window, class ChargeAt, class Use>
MD_HD void forEachStencil(Span indices, const PmeSettings& settings, ChargeAt chargeAt, Use use) {
    constexpr int run = 16, order = Window::order;
    using PerAxis = std::array<float, std::size_t{3} * run>; // the atoms' numbers for x, then for y, then for z
    std::array<float, run> amounts{};
    std::array<std::array<int, run>, 3> cells{};
    PerAxis offsets{};
    std::array<PerAxis, order> weights{}, slopes{};
    const auto axisAt = [&](int n) MD_INLINED {
        typename Stencil<order>::Axis axis{};
        MD_UNROLL
        for (int k = 0; k < order; ++k) std::tie(axis.weight[k], axis.slope[k]) = std::tie(weights[k][n], slopes[k][n]);
        return axis;
    };
    for (int first = indices.begin; first < indices.end; first += run) {
        const int count = std::min(run, indices.end - first);
        for (int n = 0; n < count; ++n) {
            const MeshCharge charge = chargeAt(first + n);
            amounts[n] = charge.amount;
            MD_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                cells[axis][n] = charge.point.cell[axis];
                offsets[axis * run + n] = charge.point.offset[axis];
            }
        }
        for (int n = 0; n < 3 * run; ++n) {
            const Window window(offsets[n], settings.window);
            MD_UNROLL
            for (int k = 0; k < order; ++k)
                std::tie(weights[k][n], slopes[k][n]) = std::tie(window.weight[k], window.slope[k]);
        }
        for (int n = 0; n < count; ++n)
            if (amounts[n] != 0)
                use(first + n, Stencil<order>{amounts[n],
                                              {cells[0][n], cells[1][n], cells[2][n]},
                                              settings.size,
                                              axisAt(n),
                                              axisAt(run + n),
                                              axisAt(2 * run + n)});
    }
}

} // namespace mdmini
