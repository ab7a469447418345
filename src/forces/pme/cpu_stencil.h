// Spreads one atom onto the PME mesh, and gathers its gradient, with the CPU's SIMD instructions.
#pragma once

#include <cstring>

#include "device/cpu/simd.h"
#include "physics/pme.h"

namespace mdmini {

/// The CPU stores so many spare points after each row along z. They stand for the row's first points, so that an atom's
/// part of a row is always one SIMD operation.
constexpr int spareRowPoints = 8;

/// A Stencil is the mesh points around an atom, in rows along z.
template <class Window> struct Stencil {
    static constexpr int order = Window::order;
    static constexpr int width = order <= 4 ? 4 : 8;
    using Row = std::conditional_t<width == 4, Quad, Octet>;

    MD_HD Stencil(const MeshPoint& point, IVec3 meshSize, const WindowPolynomials& window)
        : cell{point.cell.x, point.cell.y, point.cell.z}, size(meshSize), x(point.offset.x, window),
          y(point.offset.y, window), z(point.offset.z, window) {}

    MD_HD int plane(int i) const { return wrapOnce(cell.x + i, size.x); }
    /// Returns where a row starts in the mesh. As a sum of two widened products, it costs 2 * order multiplications for
    /// all the rows together.
    MD_HD std::ptrdiff_t rowStart(int i, int j) const {
        const int stride = size.z + spareRowPoints;
        return std::ptrdiff_t{plane(i)} * (size.y * stride) + std::ptrdiff_t{wrapOnce(cell.y + j, size.y)} * stride;
    }

    /// Adds `amount` to the mesh by the window's weights, but only in the given `planes` along x.
    MD_HD void spread(float amount, Span planes, float* grid) const {
        Row shares{};
        for (int k = 0; k < order; ++k) shares[k] = amount * z.weight[k];
        MD_UNROLL
        for (int i = 0; i < order; ++i) {
            if (!planes.contains(plane(i))) continue;
            const Row inPlane = x.weight[i] * shares;
            MD_UNROLL
            for (int j = 0; j < order; ++j) {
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
        for (int i = 0; i < order; ++i) {
            Row value{}, slope{};
            MD_UNROLL
            for (int j = 0; j < order; ++j) {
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
        for (int k = 0; k < order; ++k)
            sum += Vec3{alongX[k] * z.weight[k], alongY[k] * z.weight[k], alongZ[k] * z.slope[k]};
        return sum;
    }

    IVec3 cell, size;
    Window x, y, z;
};

} // namespace mdmini
