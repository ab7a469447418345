#include "model/rational_fit.h"

#include <numeric>
#include <vector>

#include "base/constants.h"

namespace mdmini {
// The method is modified Gram-Schmidt.
Column leastSquares(std::vector<Column> columns) {
    const std::size_t n = columns.size() - 1;
    const auto inner = [](const Column& a, const Column& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    std::vector<Column> along(n, Column(n + 1));
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = i + 1; j <= n; ++j) {
            along[i][j] = inner(columns[i], columns[j]) / inner(columns[i], columns[i]);
            for (std::size_t row = 0; row < columns[j].size(); ++row) columns[j][row] -= along[i][j] * columns[i][row];
        }
    }
    Column weights(n);
    for (std::size_t i = n; i-- > 0;) {
        weights[i] = along[i][n];
        for (std::size_t j = i + 1; j < n; ++j) weights[i] -= along[i][j] * weights[j];
    }
    return weights;
}

// P - f Q = 0 is linear in the coefficients. Weighting it by 1 / Q of the round before makes its residual
// that of P / Q - f. See Sanathanan and Koerner, IEEE Trans. Autom. Control 8, 56 (1963).
Rational fitRational(const std::function<double(double)>& target, double end, int degree) {
    constexpr int samples = 200, rounds = 8;
    Column p, q(degree + 1, 1.0); // in t = x / end; q ends in 1
    for (int round = 0; round < rounds; ++round) {
        std::vector<Column> columns(2 * degree + 2, Column(samples));
        for (int row = 0; row < samples; ++row) {
            const double t = (1 + std::cos(pi * (row + 0.5) / samples)) / 2, value = target(t * end);
            double weighted =
                1 / std::accumulate(q.rbegin(), q.rend(), 0.0, [&](double sum, double c) { return sum * t + c; });
            for (int k = 0; k <= degree; ++k, weighted *= t) {
                columns[k][row] = weighted;
                columns[degree + 1 + k][row] = (k < degree ? -value : value) * weighted;
            }
        }
        const Column weights = leastSquares(std::move(columns));
        p.assign(weights.begin(), weights.begin() + degree + 1);
        std::copy(weights.begin() + degree + 1, weights.end(), q.begin());
    }

    Rational fit{static_cast<float>(p[degree]), {}, {}};
    for (int k = 0; k < degree; ++k) {
        const double scale = std::pow(end, degree - k);
        fit.numerator.at(k) = static_cast<float>(scale * (p[k] - p[degree] * q[k]));
        fit.denominator.at(k) = static_cast<float>(scale * q[k]);
    }
    return fit;
}

} // namespace mdmini
