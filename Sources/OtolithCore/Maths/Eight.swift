#if hasFeature(Embedded)
    // These give far less code, and need less stack.
    package typealias Eight<Element> = InlineArray<8, Element>
    package typealias SixtyFour<Element> = InlineArray<64, Element>
#else
    /// Eight values with no heap. `InlineArray` is missing from the standard library that
    /// scripts/cross builds with.
    package struct Eight<Element: Sendable>: Sendable {
        private var items: (Element, Element, Element, Element, Element, Element, Element, Element)

        @inline(__always) package init(repeating e: Element) { items = (e, e, e, e, e, e, e, e) }

        @inline(__always) package subscript(index: Int) -> Element {
            get { withUnsafePointer(to: items) { Self.item(index, in: $0).pointee } }
            set {
                withUnsafeMutablePointer(to: &items) { Self.item(index, in: $0).pointee = newValue }
            }
        }

        @inline(__always) private static func item(_ index: Int, in items: UnsafeRawPointer)
            -> UnsafeMutablePointer<Element>
        {
            UnsafeMutableRawPointer(mutating: items).assumingMemoryBound(to: Element.self)
                + (index & 7)
        }
    }

    /// The same for 64.
    package struct SixtyFour<Element: Sendable>: Sendable {
        private var rows: Eight<Eight<Element>>

        @inline(__always) package init(repeating e: Element) {
            rows = Eight(repeating: Eight(repeating: e))
        }

        @inline(__always) package subscript(index: Int) -> Element {
            get { rows[index >> 3][index] }
            set { rows[index >> 3][index] = newValue }
        }
    }
#endif
