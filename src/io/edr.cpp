#include "io/edr.h"

#include "io/xdr.h"

namespace mdmini {
namespace {

constexpr int headerMagic = -55555, frameMagic = -7777777, formatVersion = 5;
constexpr float frameMarker = -2e10F;

} // namespace

void EnergySums::add(const EnergyTerms& terms) {
    total.resize(terms.size());
    squaredDeviations.resize(terms.size());
    const auto before = static_cast<double>(samples++);
    for (std::size_t k = 0; k < terms.size(); ++k) {
        if (before > 0) squaredDeviations[k] += square(terms[k].value - total[k] / before) * before / (before + 1);
        total[k] += terms[k].value;
    }
}

std::string encodeEdrHeader(const EnergyTerms& terms) {
    XdrWriter out;
    out.put(headerMagic, formatVersion, static_cast<int>(terms.size()));
    for (const EnergyTerm& term : terms) out.put(std::string_view(term.name), std::string_view(term.unit));
    return out.take();
}

std::string encodeEdrFrame(const EdrFrame& frame, const EnergyTerms& terms, const EnergySums& sums,
                           const std::vector<EdrBlock>& blocks) {
    const auto termCount = static_cast<int>(terms.size());
    const int storedSamples = sums.samples > 1 ? static_cast<int>(sums.samples) : 0;
    XdrWriter out;
    out.put(frameMarker, frameMagic, formatVersion, frame.time, frame.step, storedSamples, frame.stepsCovered,
            frame.dt);
    out.put(termCount, 0, static_cast<int>(blocks.size()));
    XdrWriter data;
    for (const EdrBlock& block : blocks) {
        out.put(block.id, static_cast<int>(block.parts.size()));
        for (const auto& part : block.parts)
            std::visit(
                [&](const auto& values) {
                    out.put(static_cast<int>(part.index()), static_cast<int>(values.size()));
                    for (const auto value : values) data.put(value);
                },
                part);
    }
    out.put(4 * termCount * int{sizeof(float)}, 0, 0); // readers insist on this size, whatever follows
    for (int k = 0; k < termCount; ++k) {
        out.put(static_cast<float>(terms[k].value));
        if (storedSamples > 0)
            out.put(static_cast<float>(sums.squaredDeviations[k]), static_cast<float>(sums.total[k]));
    }
    return out.take() + data.take();
}

} // namespace mdmini
