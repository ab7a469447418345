// Polynomials that stand in for the first prolate spheroidal function, as a split and as a window.
#pragma once

#include <vector>

namespace mdmini {

/// This is the function chi(x) = a1 y + a2 y^2 + ..., with y = 1 - x^2, on |x| < 1. Its integral from 0 to 1 is 1, and
/// among such polynomials its spectrum has the least power above a given bandwidth.
class Prolate {
public:
    Prolate(double bandwidth, int degree);

    double at(double x) const;
    /// Returns X(s), the integral of chi(x) cos(s x) from 0 to 1.
    double spectrum(double s) const;
    double spectrumSlope(double s) const;
    /// Returns chi's coefficients in ascending powers of x^2.
    const std::vector<double>& powers() const { return powers_; }

private:
    std::vector<double> a_; // from a1 on
    std::vector<double> powers_;
};

/// Returns the sum of coefficients[n] x^n.
double sumPowers(const std::vector<double>& coefficients, double x);

} // namespace mdmini
