export { Smartrun, type SmartrunProps } from "./smartrun.ts";
