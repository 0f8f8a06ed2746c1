/** Why a session's WebSocket was closed. Those below 4000 are RFC 6455's. */
export const CLOSE_CODES = { done: 1000, broken: 1006, badMessage: 1008, tooLarge: 1009, unknownSession: 4404 };
