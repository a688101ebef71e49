// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "Otolith",
    products: [
        .library(name: "Otolith", targets: ["Otolith"]),
        .library(name: "OtolithStreams", targets: ["OtolithStreams"]),
        .library(name: "OtolithStreamsAsync", targets: ["OtolithStreamsAsync"]),
        .library(name: "OtolithC", type: .dynamic, targets: ["OtolithC"]),
        .executable(name: "otolith-cli", targets: ["OtolithCLI"]),
    ],
    targets: [
        .target(name: "OtolithStreams"),
        .target(name: "OtolithStreamsAsync", dependencies: ["OtolithStreams"]),
        .target(name: "OtolithShims"),
        .target(
            name: "OtolithCore", dependencies: ["OtolithKernels"],
            linkerSettings: [.linkedLibrary("m")]),
        .target(name: "OtolithKernels"),
        .target(name: "OtolithSystem", dependencies: ["OtolithCore", "OtolithShims"]),
        .target(name: "OtolithLibIIO"),
        .target(name: "OtolithIIO", dependencies: ["OtolithSystem", "OtolithLibIIO"]),
        .target(name: "OtolithLogs", dependencies: ["OtolithSystem"]),
        .target(name: "Otolith", dependencies: ["OtolithStreams", "OtolithIIO", "OtolithLogs"]),
        .target(name: "OtolithHeader"),
        .target(name: "OtolithC", dependencies: ["Otolith", "OtolithHeader"]),
        .executableTarget(name: "OtolithCLI", dependencies: ["Otolith"]),

        .executableTarget(
            name: "WatchTilt", dependencies: ["Otolith"], path: "bindings/swift/WatchTilt"),

        .testTarget(name: "OtolithStreamsTests", dependencies: ["OtolithStreams"]),
        .testTarget(name: "OtolithStreamsAsyncTests", dependencies: ["OtolithStreamsAsync"]),
        .testTarget(name: "OtolithCoreTests", dependencies: ["OtolithCore"]),
        .testTarget(name: "OtolithIIOTests", dependencies: ["OtolithIIO"]),
        .testTarget(name: "OtolithLogsTests", dependencies: ["OtolithLogs"]),
        .testTarget(name: "OtolithTests", dependencies: ["Otolith"]),
    ]
)
