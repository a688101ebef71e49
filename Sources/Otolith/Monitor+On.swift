extension Monitor: HandlerOwner {}

/// Each handler stays until its token is cancelled or the monitor is released.
extension Handlers where Owner == Monitor {
    /// It runs on the monitor's thread, or on the one that dispatches.
    public typealias Handler = @Sendable (Monitor.Event) -> Void

    @discardableResult
    public func status(_ handler: @escaping Handler) -> HandlerToken { add(.status, handler) }

    @discardableResult
    public func overflow(_ handler: @escaping Handler) -> HandlerToken { add(.overflow, handler) }

    @discardableResult
    public func deviceMotion(_ handler: @escaping Handler) -> HandlerToken {
        add(.deviceMotion, handler)
    }

    @discardableResult
    public func tilt(_ handler: @escaping Handler) -> HandlerToken { add(.tilt, handler) }

    @discardableResult
    public func level(_ handler: @escaping Handler) -> HandlerToken { add(.level, handler) }

    @discardableResult
    public func orientation(_ handler: @escaping Handler) -> HandlerToken {
        add(.orientation, handler)
    }

    @discardableResult
    public func hinge(_ handler: @escaping Handler) -> HandlerToken { add(.hinge, handler) }

    @discardableResult
    public func motion(_ handler: @escaping Handler) -> HandlerToken { add(.motion, handler) }

    private func add(_ kind: Event.Kind, _ handler: @escaping Handler) -> HandlerToken {
        owner.handlerStore.add(owner.subscription(to: kind, handler))
    }
}
