// A copy of a rank's home atoms, on the device and on the host.
#pragma once

#include <numeric>

#include "atoms/copies.h"
#include "device/device.h"
#include "model/atom_table.h"

namespace mdmini {

/// These are the atoms of a snapshot, on the host.
struct HeldAtoms {
    /// Takes these atoms from the positions and velocities of the whole system.
    static HeldAtoms of(std::vector<int> atoms, const std::vector<Vec3>& x, const std::vector<Vec3>& v,
                        const AtomTable& table) {
        const std::vector<float> charges = table.plainCharges();
        HeldAtoms held{std::move(atoms), {}, {}};
        held.xq.resize(held.atoms.size());
        held.v.resize(held.atoms.size());
        for (std::size_t k = 0; k < held.atoms.size(); ++k) {
            const int atom = held.atoms[k];
            held.xq[k] = pack(x[atom], charges[atom]);
            held.v[k] = pack(v[atom], table.inverseMass[atom]);
        }
        return held;
    }

    std::vector<int> atoms;
    std::vector<Float4> xq, v;
};

/// Waits for the device, and returns the items' numbers.
template <ComputeDevice Device> std::vector<int> downloadItems(Device& device, Items items) {
    int count = items.room;
    if (items.count != nullptr) device.transfer(&count, items.count, sizeof(count));
    std::vector<int> numbers(std::min(count, items.room));
    if (items.list != nullptr) device.transfer(numbers.data(), items.list, numbers.size() * sizeof(int));
    else std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

template <ComputeDevice Device> class Snapshot {
public:
    Snapshot() = default;
    Snapshot(Device& device, Items home)
        : device_(&device), xq_(device, "copied positions", home.room), v_(device, "copied velocities", home.room),
          count_(device, "copied atoms", home.count != nullptr ? 1 : 0),
          atoms_(device, "copied atoms", home.count != nullptr ? home.room : 0) {}

    AtomCopies view() const {
        return {.xq = xq_.data(),
                .v = v_.data(),
                .room = static_cast<int>(xq_.size()),
                .count = count_.data(),
                .atoms = atoms_.data()};
    }

    // These two wait for the device.
    HeldAtoms download() const {
        HeldAtoms held{downloadItems(*device_, view().items()), device_->download(xq_), device_->download(v_)};
        held.xq.resize(held.atoms.size());
        held.v.resize(held.atoms.size());
        return held;
    }
    void upload(const HeldAtoms& held) const {
        device_->upload(xq_, held.xq);
        device_->upload(v_, held.v);
        if (count_.size() == 0) return;
        device_->upload(count_, std::vector{static_cast<int>(held.atoms.size())});
        device_->upload(atoms_, held.atoms);
    }

private:
    Device* device_ = nullptr;
    ArrayOn<Device, Float4> xq_, v_;
    ArrayOn<Device, int> count_, atoms_;
};

} // namespace mdmini
