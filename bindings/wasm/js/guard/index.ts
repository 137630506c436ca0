export { Claim } from "./claim.js";
export { Guard } from "./guard.js";
