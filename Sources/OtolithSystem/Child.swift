import Glibc
import OtolithModel

/// Runs other programs, for the tools. The library itself never does.
package enum Child {
    /// Runs a program from the path with no input, and returns its exit status, or 128 plus its
    /// signal. `variables` are added to its environment. If `interruption` becomes readable, the
    /// program is sent SIGTERM and not waited for.
    package static func run(
        _ words: [String], variables: [(name: String, value: String)] = [], interruption: Int32 = -1
    ) throws(OtolithError) -> Int32 {
        let all = ["env"] + variables.map { "\($0.name)=\($0.value)" } + words
        let arguments = all.map { strdup($0) }
        var (actions, attributes) = (posix_spawn_file_actions_t(), posix_spawnattr_t())
        var (signals, child) = (sigset_t(), pid_t())
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        defer {
            for argument in arguments { free(argument) }
            posix_spawn_file_actions_destroy(&actions)
            posix_spawnattr_destroy(&attributes)
        }
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
        sigaddset(&signals, SIGPIPE)
        posix_spawnattr_setsigdefault(&attributes, &signals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGDEF))
        let failure = posix_spawnp(&child, "env", &actions, &attributes, arguments + [nil], environ)
        guard failure == 0 else { throw OtolithError(errno: failure, "Cannot run \(words[0])") }

        var (status, pause) = (Int32(0), Int32(1))
        var stop = pollfd(fd: interruption, events: Int16(POLLIN), revents: 0)
        while waitpid(child, &status, WNOHANG) == 0 {
            if poll(&stop, 1, pause) > 0 {
                kill(child, SIGTERM)
                return 0
            }
            pause = min(pause + 1, 50)
        }
        return status & 0x7F == 0 ? status >> 8 & 0xFF : 128 + status & 0x7F
    }
}
