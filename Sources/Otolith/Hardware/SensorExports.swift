@_exported import struct OtolithIIO.SensorInfo
