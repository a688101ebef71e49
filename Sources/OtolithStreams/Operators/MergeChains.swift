// As in Combine, merging into a merge widens it instead of nesting it.

extension Publishers.Merge {
    public func merge<Z: Publisher>(with z: Z) -> Publishers.Merge3<A, B, Z>
    where Z.Output == A.Output, Z.Failure == A.Failure {
        .init(a, b, z)
    }

    public func merge<Z: Publisher, Y: Publisher>(with z: Z, _ y: Y)
        -> Publishers.Merge4<A, B, Z, Y>
    where Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure
    {
        .init(a, b, z, y)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher>(with z: Z, _ y: Y, _ x: X)
        -> Publishers.Merge5<A, B, Z, Y, X>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure
    {
        .init(a, b, z, y, x)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher, W: Publisher>(
        with z: Z, _ y: Y, _ x: X, _ w: W
    ) -> Publishers.Merge6<A, B, Z, Y, X, W>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure, W.Output == A.Output, W.Failure == A.Failure
    {
        .init(a, b, z, y, x, w)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher, W: Publisher, V: Publisher>(
        with z: Z, _ y: Y, _ x: X, _ w: W, _ v: V
    ) -> Publishers.Merge7<A, B, Z, Y, X, W, V>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure, W.Output == A.Output, W.Failure == A.Failure,
        V.Output == A.Output, V.Failure == A.Failure
    {
        .init(a, b, z, y, x, w, v)
    }

    public func merge<
        Z: Publisher, Y: Publisher, X: Publisher, W: Publisher, V: Publisher, U: Publisher
    >(with z: Z, _ y: Y, _ x: X, _ w: W, _ v: V, _ u: U)
        -> Publishers.Merge8<A, B, Z, Y, X, W, V, U>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure, W.Output == A.Output, W.Failure == A.Failure,
        V.Output == A.Output, V.Failure == A.Failure, U.Output == A.Output,
        U.Failure == A.Failure
    {
        .init(a, b, z, y, x, w, v, u)
    }
}

extension Publishers.Merge3 {
    public func merge<Z: Publisher>(with z: Z) -> Publishers.Merge4<A, B, C, Z>
    where Z.Output == A.Output, Z.Failure == A.Failure {
        .init(a, b, c, z)
    }

    public func merge<Z: Publisher, Y: Publisher>(with z: Z, _ y: Y)
        -> Publishers.Merge5<A, B, C, Z, Y>
    where Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure
    {
        .init(a, b, c, z, y)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher>(with z: Z, _ y: Y, _ x: X)
        -> Publishers.Merge6<A, B, C, Z, Y, X>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure
    {
        .init(a, b, c, z, y, x)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher, W: Publisher>(
        with z: Z, _ y: Y, _ x: X, _ w: W
    ) -> Publishers.Merge7<A, B, C, Z, Y, X, W>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure, W.Output == A.Output, W.Failure == A.Failure
    {
        .init(a, b, c, z, y, x, w)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher, W: Publisher, V: Publisher>(
        with z: Z, _ y: Y, _ x: X, _ w: W, _ v: V
    ) -> Publishers.Merge8<A, B, C, Z, Y, X, W, V>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure, W.Output == A.Output, W.Failure == A.Failure,
        V.Output == A.Output, V.Failure == A.Failure
    {
        .init(a, b, c, z, y, x, w, v)
    }
}

extension Publishers.Merge4 {
    public func merge<Z: Publisher>(with z: Z) -> Publishers.Merge5<A, B, C, D, Z>
    where Z.Output == A.Output, Z.Failure == A.Failure {
        .init(a, b, c, d, z)
    }

    public func merge<Z: Publisher, Y: Publisher>(with z: Z, _ y: Y)
        -> Publishers.Merge6<A, B, C, D, Z, Y>
    where Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure
    {
        .init(a, b, c, d, z, y)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher>(with z: Z, _ y: Y, _ x: X)
        -> Publishers.Merge7<A, B, C, D, Z, Y, X>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure
    {
        .init(a, b, c, d, z, y, x)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher, W: Publisher>(
        with z: Z, _ y: Y, _ x: X, _ w: W
    ) -> Publishers.Merge8<A, B, C, D, Z, Y, X, W>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure, W.Output == A.Output, W.Failure == A.Failure
    {
        .init(a, b, c, d, z, y, x, w)
    }
}

extension Publishers.Merge5 {
    public func merge<Z: Publisher>(with z: Z) -> Publishers.Merge6<A, B, C, D, E, Z>
    where Z.Output == A.Output, Z.Failure == A.Failure {
        .init(a, b, c, d, e, z)
    }

    public func merge<Z: Publisher, Y: Publisher>(with z: Z, _ y: Y)
        -> Publishers.Merge7<A, B, C, D, E, Z, Y>
    where Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure
    {
        .init(a, b, c, d, e, z, y)
    }

    public func merge<Z: Publisher, Y: Publisher, X: Publisher>(with z: Z, _ y: Y, _ x: X)
        -> Publishers.Merge8<A, B, C, D, E, Z, Y, X>
    where
        Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure,
        X.Output == A.Output, X.Failure == A.Failure
    {
        .init(a, b, c, d, e, z, y, x)
    }
}

extension Publishers.Merge6 {
    public func merge<Z: Publisher>(with z: Z) -> Publishers.Merge7<A, B, C, D, E, F, Z>
    where Z.Output == A.Output, Z.Failure == A.Failure {
        .init(a, b, c, d, e, f, z)
    }

    public func merge<Z: Publisher, Y: Publisher>(with z: Z, _ y: Y)
        -> Publishers.Merge8<A, B, C, D, E, F, Z, Y>
    where Z.Output == A.Output, Z.Failure == A.Failure, Y.Output == A.Output, Y.Failure == A.Failure
    {
        .init(a, b, c, d, e, f, z, y)
    }
}

extension Publishers.Merge7 {
    public func merge<Z: Publisher>(with z: Z) -> Publishers.Merge8<A, B, C, D, E, F, G, Z>
    where Z.Output == A.Output, Z.Failure == A.Failure {
        .init(a, b, c, d, e, f, g, z)
    }
}
