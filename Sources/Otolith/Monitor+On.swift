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

    func add(_ kind: Event.Kind, _ handler: @escaping Handler) -> HandlerToken {
        owner.handlerStore.add(owner.subscription(to: kind, handler))
    }
}
