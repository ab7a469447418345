// Spreads one atom onto the PME mesh, and gathers its gradient, with the CPU's SIMD instructions.
#pragma once

#include <cstring>

#include "device/cpu/simd.h"
#include "physics/pme.h"

namespace mdmini {

/// The mesh points around an atom, in rows along z. A row is one SIMD operation, unless it wraps round the mesh.
template <int Order> struct Stencil {
    static constexpr int width = Order <= 4 ? 4 : 8;
    using Row = std::conditional_t<width == 4, Quad, Octet>;

    MD_HD Stencil(const MeshPoint& point, IVec3 meshSize)
        : cell{point.cell.x, point.cell.y, point.cell.z}, size(meshSize), x(point.offset.x), y(point.offset.y),
          z(point.offset.z) {}

    MD_HD int plane(int i) const { return wrapOnce(cell.x + i, size.x); }
    /// Returns where a row starts in the mesh. As a sum of two widened products, it costs 2 * Order multiplications for
    /// all the rows together.
    MD_HD std::ptrdiff_t rowStart(int i, int j) const {
        return std::ptrdiff_t{plane(i)} * (size.y * size.z) + std::ptrdiff_t{wrapOnce(cell.y + j, size.y)} * size.z;
    }
    MD_HD int along(int k) const { return wrapOnce(cell.z + k, size.z); }
    MD_HD bool wraps() const { return cell.z + width > size.z; }

    /// Adds `amount` to the mesh by the spline weights, but only in the given `planes` along x.
    // NOLINTNEXTLINE(readability-non-const-parameter): it misses the writes in the lambdas
    MD_HD void spread(float amount, Span planes, float* grid) const {
        Row shares{};
        for (int k = 0; k < Order; ++k) shares[k] = amount * z.weight[k];
        const auto forEachRow = [&](auto add) MD_INLINED {
            MD_UNROLL
            for (int i = 0; i < Order; ++i) {
                if (!planes.contains(plane(i))) continue;
                MD_UNROLL
                for (int j = 0; j < Order; ++j) add(rowStart(i, j), x.weight[i] * y.weight[j]);
            }
        };
        if (!wraps())
            return forEachRow([&](std::ptrdiff_t row, float weight) {
                Row points;
                std::memcpy(&points, grid + row + cell.z, sizeof(Row));
                points += weight * shares;
                std::memcpy(grid + row + cell.z, &points, sizeof(Row));
            });
        forEachRow([&](std::ptrdiff_t row, float weight) {
            for (int k = 0; k < Order; ++k) grid[row + along(k)] += weight * shares[k];
        });
    }

    /// Computes the same as `meshGradient`, but with the sum along z last. The rows must not wrap.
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

    IVec3 cell, size;
    Spline<Order> x, y, z;
};

} // namespace mdmini
