// The root of every interface.
interface Interface native;
