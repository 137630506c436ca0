// What scripts/bundle.js supplies to each entry point.

declare module "#wasm-text" {
  export const text: string;
  export const common: number[];
}

declare module "#wasm-module" {
  const module: WebAssembly.Module;
  export default module;
}
