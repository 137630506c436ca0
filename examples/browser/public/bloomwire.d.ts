// The server answers /bloomwire.js with the package's dist/browser.js.
export * from "bloomwire";
