#!/bin/sh
# Rotates the screen and its touch input, under sway or X11. Usage:
#     SCREEN=eDP-1 TOUCH="ELAN Touchscreen" otolith watch --detect orientation --exec ./rotate.sh
case ${OTOLITH_ORIENTATION:-} in
normal) x11=normal sway=normal matrix="1 0 0 0 1 0 0 0 1" ;;
left-up) x11=left sway=270 matrix="0 -1 1 1 0 0 0 0 1" ;;
bottom-up) x11=inverted sway=180 matrix="-1 0 1 0 -1 1 0 0 1" ;;
right-up) x11=right sway=90 matrix="0 1 0 -1 0 1 0 0 1" ;;
*) exit 0 ;; # Lying flat, unknown, or another kind of event.
esac

if [ -n "${SWAYSOCK:-}" ]; then
    swaymsg output "$SCREEN" transform $sway
    swaymsg input type:touch map_to_output "$SCREEN"
else
    xrandr --output "$SCREEN" --rotate $x11
    # shellcheck disable=SC2086
    xinput set-prop "$TOUCH" "Coordinate Transformation Matrix" $matrix
fi
