extension Command {
    static let logs: [Command] = []
}
