# The simulator's floors. Each patch of a floor draws its friction evenly from the range.
# The camera reports `label`; nothing else here reaches the filter.
dry: {label: 1, friction: [0.68, 0.92], colour: "#cfc8bb"}
wet: {label: 2, friction: [0.255, 0.345], colour: "#8fa8a3"}
ice: {label: 3, friction: [0.085, 0.115], colour: "#cdeaf8"}
