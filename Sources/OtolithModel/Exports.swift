@_exported import OtolithCore
