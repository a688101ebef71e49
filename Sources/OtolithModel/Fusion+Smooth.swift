extension Fusion {
    package func smooth(_ samples: SampleArrays, into motions: MotionArrays) throws(OtolithError) {
        try smooth(
            count: samples.count, sample: { samples[$0] }, take: { motions.store($1, at: $0) })
    }

    /// The same for samples that are stored in any way. Motions come in order. It throws, before the
    /// first of them, if there is not enough memory.
    package func smooth(count: Int, sample: (Int) -> Sample, take: (Int, DeviceMotion) -> Void)
        throws(OtolithError)
    {
        var smoother = Smoother(like: self, count: count)
        try smoother.record(sample) { entries throws(OtolithError) in
            try entries.makeRoom(to: "smooth the log")
        }
        try requireMemory(smoother.bytesToFinish, to: "smooth the log")
        smoother.finish(sample, take)
    }
}
