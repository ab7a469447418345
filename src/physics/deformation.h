// This file has the steady deformation of the box that the option deform asks for.
#pragma once

#include "physics/box.h"

namespace mdmini {

/// The box vectors move at fixed rates. Positions are not scaled: the atoms follow with the velocity x B^-1 dB/dt,
/// which is the same for all periodic images.
struct Deformation {
    DMat3 perStep; // nm
    DMat3 origin;  // the box at step 0

    /// Returns the change of a box in one step. Its tilt may have been reduced, and its vectors are then whole-number
    /// sums of the input's. So the step need be only roughly right.
    MD_HD DMat3 changeOf(const DMat3& box, std::int64_t step) const {
        DMat3 unreduced = origin + static_cast<double>(step) * perStep;
        for (int axis = 0; axis < 3; ++axis) unreduced[axis][axis] = box[axis][axis];
        DMat3 sums = box * invertBox(unreduced);
        for (int row = 0; row < 3; ++row)
            for (int column = 0; column < 3; ++column) sums[row][column] = std::rint(sums[row][column]);
        return sums * perStep;
    }
};

} // namespace mdmini
