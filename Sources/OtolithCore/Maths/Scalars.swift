import OtolithKernels

#if OTOLITH_SINGLE
    // The public vectors are declared in Double, so single precision redirects the name itself.
    public typealias Double = Float
    public typealias FloatLiteralType = Float
#endif

/// The filter's one type of number.
package typealias Scalar = Double

/// Whether this is the build for processors that do one thing at a time, with no SIMD.
@inline(__always) var isSmallProcessor: Bool { Scalar.self == Float.self }

/// One degree, in radians.
@inline(__always) var degree: Scalar { .pi / 180 }

// The standard library's generic forms stay calls within a function as large as the filter's step.
@inline(always) func min(_ a: Scalar, _ b: Scalar) -> Scalar { b < a ? b : a }
@inline(always) func max(_ a: Scalar, _ b: Scalar) -> Scalar { b >= a ? b : a }

extension Scalar {
    @inline(__always) init(small integer: Int32) { self = otolith_from_int32(integer) }

    @inline(__always) package var squared: Scalar { self * self }

    /// This number, or zero if it is negative.
    @inline(__always) var positivePart: Scalar { self > 0 ? self : 0 }

    /// This angle in radians, brought between −π and π.
    @inline(__always) package var wrapped: Scalar {
        abs(self) <= .pi ? self : remainder(dividingBy: 2 * .pi)
    }

    @inline(__always) var sine: Scalar { otolith_sin(self) }
    @inline(__always) var cosine: Scalar { otolith_cos(self) }
    // These two spare a small processor the code of two more functions of libm.
    var tangent: Scalar { sine / cosine }
    var arcsine: Scalar { .angle(x: (1 - squared).squareRoot(), y: self) }

    /// The direction of the point (x, y), in radians anticlockwise from x.
    @inline(__always) package static func angle(x: Scalar, y: Scalar) -> Scalar {
        otolith_atan2(y, x)
    }
}

/// What can be added and scaled.
package protocol Linear {
    static func + (a: Self, b: Self) -> Self
    static func - (a: Self, b: Self) -> Self
    static func * (a: Self, factor: Scalar) -> Self
}

extension Scalar: Linear {}

extension Linear {
    /// One step of an exponential average.
    @inline(__always) package mutating func approach(_ target: Self, by share: Scalar) {
        self = self + (target - self) * (share < 1 ? share : 1)
    }
}
